// Keys that work anywhere on the page, and the list of all keys.
import { useLayoutEffect } from "preact/hooks";
import { Dialog, handleKey } from "./widgets";

export function useShortcuts(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const within = (selector: string) =>
        event.target instanceof Element && event.target.closest(selector) !== null;
      // A dialog that has closed keeps the focus until the next frame.
      if (!within("dialog:not([open])")) {
        if (within("dialog, select, input:not([type=range])")) return;
        if (event.key === " " && within("button, summary")) return;
      }
      handleKey(event, actions);
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}

const groups: Record<string, [keys: string[], does: string][]> = {
  Anywhere: [
    [["1", "…", "7"], "Choose a view"],
    [["/"], "Write a query"],
    [["e"], "Go to the selected entity's fields"],
    [["h"], "Go to the list of changes"],
    [["n"], "Create an entity"],
    [["Esc"], "Close the history, then the entity"],
    [["t"], "Light or dark"],
    [["?"], "This list"],
  ],
  Time: [
    [["Space", "p"], "Pause or run"],
    [[",", "."], "One tick back or forward"],
    [["l"], "Return to the present"],
    [["w"], "Watch the field whose history is open"],
  ],
  "Tables and trees": [
    [["↑", "↓", "Home", "End"], "Move"],
    [["←", "→"], "Fold or unfold"],
    [["Enter"], "Select"],
  ],
  Map: [
    [["←", "↑", "↓", "→"], "Pan"],
    [["+", "-", "0"], "Zoom in, out, or to fit"],
    [["Enter"], "Select what is nearest to the centre"],
  ],
};

export function Help({ version, onClose }: { version: string; onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div class="shortcuts" tabIndex={-1} autofocus>
        {Object.entries(groups).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <ul class="pairs">
              {rows.map(([keys, does]) => (
                <li key={does}>
                  <span>{does}</span>
                  <span>{keys.map((key) => (key === "…" ? key : <kbd key={key}>{key}</kbd>))}</span>
                </li>
              ))}
            </ul>
          </section>
        ))}
      </div>
      <details>
        <summary>cadre {version}, and the licences of this page's libraries</summary>
        <pre>{document.getElementById("notices")?.textContent}</pre>
      </details>
    </Dialog>
  );
}
