// Light and dark. The colours are in styles/base.css; canvases read them from there.
import { useEffect, useMemo, useState } from "preact/hooks";

export interface Theme {
  dark: boolean;
  toggle: () => void;
  /** A custom property's value, by its name without the dashes. */
  color: (name: string) => string;
}

/** How many colours `--series-N` there are. */
export const SERIES = 8;

const system = matchMedia("(prefers-color-scheme: dark)");

export function useTheme(): Theme {
  const [dark, setDark] = useState(system.matches);
  useEffect(() => {
    const follow = () => setDark(system.matches);
    system.addEventListener("change", follow);
    return () => system.removeEventListener("change", follow);
  }, []);
  return useMemo(() => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    const style = getComputedStyle(document.documentElement);
    return {
      dark,
      toggle: () => setDark(!dark),
      color: (name) => style.getPropertyValue(`--${name}`).trim(),
    };
  }, [dark]);
}
