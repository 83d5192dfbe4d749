/* One request to a connection, which closes after the reply. So a client can have nothing queued
 * but what it has a connection for, and the number of those is bounded. */
#include "common/threads.h"

#include "server.h"

#include "common/bytes.h"
#include "page/embedded.h"

#include <libwebsockets.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TOKEN_BYTES = 16,
    TOKEN_DIGITS = 2 * TOKEN_BYTES,
    /* Browsers send the cookies of every other server on this machine along. */
    MOST_HEADER_BYTES = 16 << 10,
    MOST_UNSENT_BYTES = 64 << 20,
    REST_TIMEOUTS = 2, /* of silence, after which the inspector frees what it keeps */
    PIECE_BYTES = 64 << 10,
    MOST_VAIN_ROUNDS = 100,
    LAST_ROUNDS = 8,
    NAP_MILLISECONDS = 2
};

#define DEFAULT_LOG_LEVELS (LLL_ERR | LLL_WARN | LLL_NOTICE)

struct cdr_server {
    struct lws_context *context;
    struct lws_vhost *host;
    struct lws_protocols protocols[2];
    worker_thread thread;
    atomic_bool stopping;
    bool muted; /* the library's log, by this server */
    char token[TOKEN_DIGITS + 1];
    char address[80];
    int port;
    lws_usec_t timeout;

    /* The serving thread's. */
    size_t unsent;
    uint32_t vain_rounds; /* of its loop, since a connection last got any further */
    lws_sorted_usec_list_t rest_timer;
    struct lws *callers[CDR_MOST_CONNECTIONS]; /* by call */

    thread_monitor monitor; /* guards the rest, and the writing of `knock` */
    atomic_bool *knock;
    bool silent;
    bool expiring; /* cdr_server_expire waits */
    uint64_t places;
    cdr_call calls[CDR_MOST_CONNECTIONS];
};

typedef struct connection {
    enum {
        GREETING, /* zero, as the library makes it */
        READING,
        CALLING,
        REPLYING
    } phase;
    byte_buffer bytes; /* the request's body; then LWS_PRE bytes and the reply's */
    size_t expected, sent;
    cdr_call *call;
    uint64_t place; /* the call's, when its timer was set */
    bool dropped;
    unsigned status;
    const char *type; /* of the reply, until its headers are sent */
} connection;

static cdr_server *server_of(struct lws *socket)
{
    return lws_context_user(lws_get_context(socket));
}

/* A connection has one deadline at a time. It is a timer, because the library clears its own
 * timeout whenever it meets bytes beyond a request's end. */
static void renew_deadline(struct lws *socket)
{
    server_of(socket)->vain_rounds = 0;
    lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
    lws_set_timer_usecs(socket, server_of(socket)->timeout);
}

/* Unlike a callback's -1, this does not wait for the client to read or to close. */
static void drop(struct lws *socket, connection *client)
{
    if (client)
        client->dropped = true;
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, LWS_TO_KILL_ASYNC);
}

/* ---- The queue ---- */

static void knock(cdr_server *server)
{
    atomic_store_explicit(server->knock, true, memory_order_relaxed);
    monitor_wake(&server->monitor);
}

static void free_call(cdr_call *call)
{
    cdr_forget_answer(&call->request);
    json_decref(call->arguments);
    call->arguments = NULL;
    call->state = CDR_CALL_FREE;
}

uint64_t cdr_server_mark(cdr_server *server)
{
    monitor_enter(&server->monitor);
    const uint64_t mark = server->places;
    monitor_leave(&server->monitor);
    return mark;
}

cdr_call *cdr_server_take(cdr_server *server, uint64_t mark, bool *abandoned)
{
    monitor_enter(&server->monitor);
    cdr_call *next = NULL;
    for (cdr_call *call = server->calls; call < server->calls + CDR_MOST_CONNECTIONS; call++) {
        if (call->state == CDR_CALL_WAITING && call->place < mark &&
            (!next || (call->begun == next->begun ? call->place < next->place : next->begun)))
            next = call;
    }
    if (next) {
        next->state = CDR_CALL_TAKEN;
        *abandoned = next->abandoned;
    }
    monitor_leave(&server->monitor);
    return next;
}

void cdr_server_put_back(cdr_server *server, cdr_call *call)
{
    const bool again = call->request.again;
    monitor_enter(&server->monitor);
    call->begun = true;
    call->place = server->places++;
    call->state = again ? CDR_CALL_WAITING : CDR_CALL_ANSWERED;
    if (!again && call->abandoned)
        free_call(call);
    monitor_leave(&server->monitor);
    if (!again && server->context)
        lws_cancel_service(server->context);
}

bool cdr_server_settle(cdr_server *server)
{
    monitor_enter(&server->monitor);
    bool waiting = false;
    for (size_t i = 0; i < CDR_MOST_CONNECTIONS; i++)
        waiting |= server->calls[i].state == CDR_CALL_WAITING;
    atomic_store_explicit(server->knock, waiting, memory_order_relaxed);
    const bool silent = server->silent && !waiting;
    server->silent &= !silent;
    monitor_leave(&server->monitor);
    return silent;
}

void cdr_server_wait(cdr_server *server)
{
    monitor_enter(&server->monitor);
    while (!atomic_load_explicit(server->knock, memory_order_relaxed))
        monitor_wait(&server->monitor);
    monitor_leave(&server->monitor);
}

static void announce_silence(lws_sorted_usec_list_t *timer)
{
    cdr_server *const server = lws_container_of(timer, cdr_server, rest_timer);
    monitor_enter(&server->monitor);
    server->silent = true;
    knock(server);
    monitor_leave(&server->monitor);
}

/* Takes the arguments, unless every call is in use. */
static bool place_call(struct lws *socket, connection *client, json_t *arguments)
{
    cdr_server *const server = server_of(socket);
    monitor_enter(&server->monitor);
    for (size_t i = 0; i < CDR_MOST_CONNECTIONS && !client->call; i++) {
        if (server->calls[i].state != CDR_CALL_FREE)
            continue;
        client->call = &server->calls[i];
        client->place = server->places++;
        *client->call =
            (cdr_call){.arguments = arguments, .state = CDR_CALL_WAITING, .place = client->place};
        server->callers[i] = socket;
        server->silent = false;
        knock(server);
    }
    monitor_leave(&server->monitor);
    lws_sul_schedule(server->context, 0, &server->rest_timer, announce_silence,
        REST_TIMEOUTS * server->timeout);
    return client->call != NULL;
}

/* Under the lock. A call that has begun may have a job, which only the polling thread can end. */
static void abandon_call(cdr_server *server, connection *client)
{
    cdr_call *const call = client->call;
    server->callers[call - server->calls] = NULL;
    client->call = NULL;
    if (call->state == CDR_CALL_ANSWERED || (call->state == CDR_CALL_WAITING && !call->begun))
        free_call(call);
    else
        call->abandoned = true;
}

/* ---- Replying ---- */

/* While a call waits, the library would spin on any further bytes. It does not write to a socket
 * that it may not read. */
static void allow_reading(struct lws *socket, bool allowed)
{
    (void)lws_rx_flow_control(socket, LWS_RXFLOW_REASON_APPLIES | LWS_RXFLOW_REASON_USER_BOOL |
                                          LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                          (allowed ? LWS_RXFLOW_REASON_APPLIES_ENABLE_BIT : 0));
}

static void begin_reply(connection *client)
{
    buffer_clear(&client->bytes);
    (void)buffer_extend(&client->bytes, LWS_PRE);
}

/* Sends what follows begin_reply in the buffer. Gives what the library's callback returns. */
static int send_reply(struct lws *socket, connection *client, unsigned status, const char *type)
{
    if (client->bytes.failed)
        return -1;
    allow_reading(socket, true);
    client->phase = REPLYING;
    client->status = status;
    client->type = type;
    client->sent = LWS_PRE;
    server_of(socket)->unsent += client->bytes.size;
    renew_deadline(socket);
    lws_callback_on_writable(socket);
    return 0;
}

static int send_fault(struct lws *socket, connection *client, unsigned status, const char *text)
{
    buffer_free(&client->bytes);
    begin_reply(client);
    buffer_put(&client->bytes, text, strlen(text));
    return send_reply(socket, client, status, "text/plain; charset=utf-8");
}

static int send_answer(struct lws *socket, connection *client, const cdr_request *request)
{
    begin_reply(client);
    const cadre_writer writer = buffer_writer(&client->bytes);
    bool binary;
    if (!cdr_write_answer(request, &writer, &binary) ||
        server_of(socket)->unsent + client->bytes.size > MOST_UNSENT_BYTES)
        return send_fault(socket, client, HTTP_STATUS_SERVICE_UNAVAILABLE,
            "There is no room for the reply.\n");
    return send_reply(socket, client, HTTP_STATUS_OK,
        binary ? "application/octet-stream" : "application/json");
}

static void send_answers(cdr_server *server)
{
    for (size_t i = 0; i < CDR_MOST_CONNECTIONS; i++) {
        struct lws *const socket = server->callers[i];
        if (!socket)
            continue;
        connection *const client = lws_wsi_user(socket);
        cdr_call *const call = client->call;
        monitor_enter(&server->monitor);
        const bool answered = call->state == CDR_CALL_ANSWERED;
        monitor_leave(&server->monitor);
        if (!answered)
            continue;
        if (send_answer(socket, client, &call->request) != 0)
            drop(socket, client);
        /* Not under the lock: freeing a large reply takes a while. */
        cdr_forget_answer(&call->request);
        monitor_enter(&server->monitor);
        abandon_call(server, client);
        monitor_leave(&server->monitor);
    }
}

static bool write_headers(struct lws *socket, const connection *client)
{
    const char *const headers[][2] = {{"content-security-policy:", cdr_page_policy},
        {"x-content-type-options:", "nosniff"}, {"x-frame-options:", "DENY"},
        {"referrer-policy:", "same-origin"}, {"cross-origin-resource-policy:", "same-origin"},
        {"cache-control:", "no-store"}, {"connection:", "close"}};
    unsigned char buffer[LWS_PRE + 2048];
    unsigned char *const start = buffer + LWS_PRE, *const end = buffer + sizeof buffer;
    unsigned char *at = start;
    int failed = lws_add_http_common_headers(socket, client->status, client->type,
        client->bytes.size - LWS_PRE, &at, end);
    for (size_t i = 0; !failed && i < sizeof headers / sizeof *headers; i++)
        failed = lws_add_http_header_by_name(socket, (const unsigned char *)headers[i][0],
            (const unsigned char *)headers[i][1], (int)strlen(headers[i][1]), &at, end);
    return !failed && lws_finalize_write_http_header(socket, start, &at, end) == 0;
}

/* The library keeps what the socket did not take of one write, and calls again once that has gone.
 */
static int write_some(struct lws *socket, connection *client)
{
    const size_t left = client->bytes.size - client->sent;
    if (client->type) {
        if (!write_headers(socket, client))
            return -1;
        client->type = NULL;
    } else {
        const size_t size = left < PIECE_BYTES ? left : PIECE_BYTES;
        if (size == 0 ||
            lws_write(socket, client->bytes.data + client->sent, size, LWS_WRITE_HTTP) < 0)
            return -1;
        client->sent += size;
    }
    renew_deadline(socket);
    lws_callback_on_writable(socket);
    return 0;
}

/* ---- Admitting and reading ---- */

/* Whether a header names this server. A page of another site whose name has been made to resolve to
 * 127.0.0.1 still sends that name. */
static bool names_server(struct lws *socket, enum lws_token_indexes header, const char *scheme)
{
    static const char *const hosts[] = {"127.0.0.1", "localhost"};
    char given[64], wanted[64];
    if (lws_hdr_copy(socket, given, sizeof given, header) <= 0)
        return false;
    const int port = server_of(socket)->port;
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++) {
        (void)snprintf(wanted, sizeof wanted, "%s%s:%d", scheme, hosts[i], port);
        if (port == 80 && !strchr(given + strnlen(given, strlen(scheme)), ':'))
            *strrchr(wanted, ':') = '\0';
        if (strcmp(given, wanted) == 0)
            return true;
    }
    return false;
}

static int expect_body(struct lws *socket, connection *client)
{
    char length[24];
    if (lws_hdr_copy(socket, length, sizeof length, WSI_TOKEN_HTTP_CONTENT_LENGTH) <= 0 ||
        length[strspn(length, "0123456789")] != '\0' || strtoull(length, NULL, 10) == 0)
        return send_fault(socket, client, HTTP_STATUS_LENGTH_REQUIRED,
            "A request needs a body, and a Content-Length.\n");
    if (strtoull(length, NULL, 10) > CDR_MOST_REQUEST_BYTES)
        return send_fault(socket, client, HTTP_STATUS_REQ_ENTITY_TOO_LARGE,
            "A request has at most 65536 bytes.\n");
    client->expected = (size_t)strtoull(length, NULL, 10);
    client->phase = READING;
    renew_deadline(socket);
    return 0;
}

static int admit(struct lws *socket, connection *client, const char *path)
{
    if (!names_server(socket, WSI_TOKEN_HOST, "") ||
        (lws_hdr_total_length(socket, WSI_TOKEN_ORIGIN) != 0 &&
            !names_server(socket, WSI_TOKEN_ORIGIN, "http://")))
        return send_fault(socket, client, HTTP_STATUS_FORBIDDEN,
            "The inspector answers only its own page, under its own address.\n");
    if (strlen(path) < TOKEN_DIGITS + 2 || path[0] != '/' || path[TOKEN_DIGITS + 1] != '/' ||
        lws_timingsafe_bcmp(path + 1, server_of(socket)->token, TOKEN_DIGITS) != 0)
        return send_fault(socket, client, HTTP_STATUS_FORBIDDEN,
            "Use the whole address that the program printed. It changes with each run.\n");
    const char *const name = path + TOKEN_DIGITS + 2;
    if (lws_hdr_total_length(socket, WSI_TOKEN_POST_URI) != 0 && strcmp(name, "api") == 0)
        return expect_body(socket, client);
    if (lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) == 0 || *name != '\0')
        return send_fault(socket, client, HTTP_STATUS_NOT_FOUND,
            "GET the address for the page, or POST a request to the address followed by api.\n");
    begin_reply(client);
    buffer_put(&client->bytes, cdr_page_html, cdr_page_html_size);
    return send_reply(socket, client, HTTP_STATUS_OK, "text/html; charset=utf-8");
}

static int read_body(struct lws *socket, connection *client, const void *bytes, size_t size)
{
    if (size > client->expected - client->bytes.size || !buffer_put(&client->bytes, bytes, size))
        return -1;
    if (client->bytes.size < client->expected)
        return 0;
    cdr_request refused = {.position = -1};
    json_t *const arguments =
        cdr_parse_request((const char *)client->bytes.data, client->bytes.size, &refused.error);
    buffer_free(&client->bytes);
    if (!arguments)
        return send_answer(socket, client, &refused);
    if (!place_call(socket, client, arguments)) {
        json_decref(arguments);
        return send_fault(socket, client, HTTP_STATUS_SERVICE_UNAVAILABLE,
            "Too many requests wait.\n");
    }
    allow_reading(socket, false);
    client->phase = CALLING;
    renew_deadline(socket);
    return 0;
}

/* Withdraws a call that has had no turn since the timer was set. */
static int lose_patience(struct lws *socket, connection *client)
{
    cdr_server *const server = server_of(socket);
    monitor_enter(&server->monitor);
    const bool stuck =
        client->call->state == CDR_CALL_WAITING && client->call->place == client->place;
    client->place = client->call->place;
    if (stuck)
        abandon_call(server, client);
    monitor_leave(&server->monitor);
    if (stuck)
        return send_fault(socket, client, HTTP_STATUS_SERVICE_UNAVAILABLE,
            "The program is not calling cadre_inspector_poll.\n");
    renew_deadline(socket);
    return 0;
}

static void hang_up(cdr_server *server, connection *client)
{
    if (client->call) {
        monitor_enter(&server->monitor);
        abandon_call(server, client);
        monitor_leave(&server->monitor);
    }
    if (client->phase == REPLYING)
        server->unsent -= client->bytes.size;
    buffer_free(&client->bytes);
    client->phase = GREETING;
}

static void expire_if_asked(cdr_server *server)
{
    monitor_enter(&server->monitor);
    const bool asked = server->expiring;
    monitor_leave(&server->monitor);
    if (!asked)
        return;
    (void)lws_callback_all_protocol(server->context,
        lws_vhost_name_to_protocol(server->host, server->protocols[0].name), LWS_CALLBACK_USER);
    announce_silence(&server->rest_timer);
    monitor_enter(&server->monitor);
    server->expiring = false;
    monitor_wake(&server->monitor);
    monitor_leave(&server->monitor);
}

void cdr_server_expire(cdr_server *server)
{
    monitor_enter(&server->monitor);
    server->expiring = true;
    lws_cancel_service(server->context);
    while (server->expiring)
        monitor_wait(&server->monitor);
    monitor_leave(&server->monitor);
}

static int hear(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data,
    size_t size)
{
    connection *const client = user;
    switch (reason) {
    case LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED:
        lws_set_opaque_user_data(socket, socket); /* which tells it from the listening socket */
        renew_deadline(socket);
        return 0;
    case LWS_CALLBACK_HTTP:
        return client && client->phase == GREETING ? admit(socket, client, data) : -1;
    case LWS_CALLBACK_HTTP_BODY:
        return client && client->phase == READING ? read_body(socket, client, data, size) : 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        if (client && client->dropped) /* the library has just undone that */
            drop(socket, client);
        else if (client && client->phase != READING)
            lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return client && client->phase == REPLYING ? write_some(socket, client) : 0;
    case LWS_CALLBACK_TIMER:
        if (client && client->phase == CALLING)
            return lose_patience(socket, client);
        drop(socket, client);
        return 0;
    case LWS_CALLBACK_USER:
        if (lws_get_opaque_user_data(socket))
            lws_set_timer_usecs(socket, 1);
        return 0;
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
        if (client)
            hang_up(server_of(socket), client);
        return 0;
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED:
        send_answers(server_of(socket));
        expire_if_asked(server_of(socket));
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    case LWS_CALLBACK_RAW_ADOPT:
    case LWS_CALLBACK_RAW_RX:
        return -1; /* nothing but HTTP/1 is spoken, and these would come before any check */
    default:
        return 0;
    }
}

/* ---- Starting and stopping ---- */

static void nap(void)
{
#ifdef _WIN32
    Sleep(NAP_MILLISECONDS);
#else
    (void)poll(NULL, 0, NAP_MILLISECONDS);
#endif
}

/* The library neither consumes bytes beyond a request's end nor waits while there are some. So a
 * client that sends those, and does not take its reply, would keep a core busy until its deadline.
 */
static void serve(void *argument)
{
    cdr_server *const server = argument;
    while (!atomic_load(&server->stopping) && lws_service(server->context, 0) >= 0) {
        if (server->vain_rounds < MOST_VAIN_ROUNDS)
            server->vain_rounds++;
        else
            nap();
    }
    /* A request may be what let the program end. Its reply goes out if that takes no waiting. */
    send_answers(server);
    for (int round = 0; round < LAST_ROUNDS && server->unsent != 0; round++)
        (void)lws_service(server->context, -1);
}

/* The library has one log for the process, which would print what any client does wrong. A program
 * that has chosen levels for it keeps them. */
static bool mute_default_log(void)
{
    for (int level = 1; level < 1 << LLL_COUNT; level *= 2) {
        if (!lwsl_visible(level) != !(level & DEFAULT_LOG_LEVELS))
            return false;
    }
    lws_set_log_level(0, NULL);
    return true;
}

static struct lws_context *create_context(const struct lws_context_creation_info *info)
{
#ifdef _WIN32
    return lws_create_context(info);
#else
    /* It has the whole process ignore SIGPIPE. The serving thread blocks that anyway. */
    struct sigaction programs;
    (void)sigaction(SIGPIPE, NULL, &programs);
    struct lws_context *const context = lws_create_context(info);
    (void)sigaction(SIGPIPE, &programs, NULL);
    return context;
#endif
}

static bool listen_on_loopback(cdr_server *server, uint16_t port)
{
    server->protocols[0] = (struct lws_protocols){
        .name = "http", .callback = hear, .per_session_data_size = sizeof(connection)};
    struct lws_context_creation_info info;
    memset(&info, 0, sizeof info);
    info.iface = "127.0.0.1";
    info.port = port;
    info.protocols = server->protocols;
    info.user = server;
    info.gid = info.uid = -1;
    info.options = LWS_SERVER_OPTION_DISABLE_IPV6 | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND |
                   LWS_SERVER_OPTION_SKIP_SERVER_CANONICAL_NAME;
    /* Later clients wait in the system's queue. The one more is the listening socket. */
    info.fd_limit_per_thread = CDR_MOST_CONNECTIONS + 1;
    info.max_http_header_data = MOST_HEADER_BYTES;
    info.max_http_header_pool = CDR_MOST_CONNECTIONS;
    info.timeout_secs = info.timeout_secs_ah_idle = (unsigned)(server->timeout / LWS_US_PER_SEC);
    info.pt_serv_buf_size = PIECE_BYTES;
    server->context = create_context(&info);
    server->host = server->context ? lws_create_vhost(server->context, &info) : NULL;
    server->port = server->host ? lws_get_vhost_listen_port(server->host) : 0;
    return server->port > 0;
}

static bool draw_token(cdr_server *server)
{
    unsigned char secret[TOKEN_BYTES];
    if (lws_get_random(server->context, secret, sizeof secret) != sizeof secret)
        return false;
    for (size_t i = 0; i < sizeof secret; i++)
        (void)snprintf(server->token + 2 * i, 3, "%02x", secret[i]);
    (void)snprintf(server->address, sizeof server->address, "http://127.0.0.1:%d/%s/", server->port,
        server->token);
    return true;
}

cdr_server *cdr_server_start(uint16_t port, uint32_t timeout_seconds, atomic_bool *knocked,
    cadre_error *error)
{
    cdr_server *const server = calloc(1, sizeof *server);
    if (!server || !monitor_create(&server->monitor)) {
        free(server);
        cdr_describe_error(error, CADRE_ERROR_MEMORY, "out of memory while starting the inspector");
        return NULL;
    }
    server->knock = knocked;
    server->timeout = (lws_usec_t)timeout_seconds * LWS_US_PER_SEC;
    server->muted = mute_default_log();
    json_object_seed(0); /* before two threads race to do it */
    if (!listen_on_loopback(server, port))
        cdr_describe_error(error, CADRE_ERROR_IO,
            "the inspector cannot listen on 127.0.0.1:%u; is that port in use?", (unsigned)port);
    else if (!draw_token(server))
        cdr_describe_error(error, CADRE_ERROR_IO,
            "the inspector got no random bytes from the system");
    else if (!worker_start(&server->thread, serve, server))
        cdr_describe_error(error, CADRE_ERROR_THREAD, "the inspector could not start its thread");
    else
        return server;
    cdr_server_stop(server);
    cdr_server_free(server);
    return NULL;
}

void cdr_server_stop(cdr_server *server)
{
    if (!server->context)
        return;
    atomic_store(&server->stopping, true);
    lws_cancel_service(server->context);
    worker_join(&server->thread);
    lws_sul_cancel(&server->rest_timer);
    lws_context_destroy(server->context);
    server->context = NULL;
}

void cdr_server_free(cdr_server *server)
{
    if (server->muted)
        lws_set_log_level(DEFAULT_LOG_LEVELS, NULL);
    monitor_destroy(&server->monitor);
    free(server);
}

const char *cdr_server_address(const cdr_server *server)
{
    return server->address;
}
