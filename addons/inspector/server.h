/* The transport: HTTP on loopback, served by a thread of its own. It admits, reads and parses
 * requests, and writes replies. The thread that polls sees only whole, well-formed *calls*.
 *
 * All memory here is the C heap's, as that of libwebsockets and Jansson is: a world's allocator may
 * not be safe for a second thread. */
#ifndef CDR_INSPECTOR_SERVER_H
#define CDR_INSPECTOR_SERVER_H

#include "session.h"

/* The protocol's document states these. */
enum {
    CDR_MOST_CONNECTIONS = 32,
    CDR_MOST_REQUEST_BYTES = 64 << 10,
    /* To send the headers; to send the body; for the program to poll; to take more of the reply. */
    CDR_TIMEOUT_SECONDS = 5
};

/* A request between the two threads. While it is taken, `request` is the polling thread's. */
typedef struct cdr_call {
    cdr_request request;
    json_t *arguments;
    bool begun; /* it has had a turn */
    /* The rest is the server's, under its lock. */
    enum {
        CDR_CALL_FREE,
        CDR_CALL_WAITING,
        CDR_CALL_TAKEN,
        CDR_CALL_ANSWERED
    } state;
    bool abandoned;
    uint64_t place; /* in the queue */
} cdr_call;

/* `knock` is set while there is work for a poll. NULL, with `error`, on failure. */
cdr_server *cdr_server_start(uint16_t port, uint32_t timeout_seconds, atomic_bool *knock,
    cadre_error *error);

/* Ends the thread and closes every socket. Calls that have begun must be taken and put back after
 * this, as abandoned ones, and before cdr_server_free. */
void cdr_server_stop(cdr_server *server);
void cdr_server_free(cdr_server *server);

const char *cdr_server_address(const cdr_server *server);

/* Marks the end of the queue, for cdr_server_take. */
uint64_t cdr_server_mark(cdr_server *server);

/* The next call that was queued before `mark`, new ones first; or NULL. */
cdr_call *cdr_server_take(cdr_server *server, uint64_t mark, bool *abandoned);

/* Sends the call's answer or, if its request says `again`, queues it once more. */
void cdr_server_put_back(cdr_server *server, cdr_call *call);

/* Clears the knock unless a call waits. True, once, after clients have been silent for a while. */
bool cdr_server_settle(cdr_server *server);

/* Returns once there is a knock. */
void cdr_server_wait(cdr_server *server);

/* Has every deadline pass, and returns once they have. Any thread but the server's may call it. */
void cdr_server_expire(cdr_server *server);

/* message.c. These touch no world, so either thread may call them. */

/* A request's text as an object; or NULL with `error`. */
json_t *cdr_parse_request(const char *text, size_t size, cadre_error *error);

/* Writes the request's reply or error. `*binary` says in which form. */
bool cdr_write_answer(const cdr_request *request, const cadre_writer *writer, bool *binary);

/* Releases the reply and the bytes. */
void cdr_forget_answer(cdr_request *request);

void cdr_describe_error(cadre_error *error, cadre_status status, const char *format, ...)
    CADRE_IMPL_PRINTF(3, 4);

#endif
