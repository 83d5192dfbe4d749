// Scrolling through more rows than an element can be tall.
import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import { clamp } from "../format";
import { useSize } from "../widgets";

/** Browsers cap a height at 17 to 33 million pixels, and place things roughly well before that. */
const TALLEST = 4_000_000;

export interface Virtual {
  /** The rows in sight. */
  first: number;
  visible: number;
  /** For the element that holds the rows. */
  height: number;
  top: (row: number) => number;
  onScroll: () => void;
  onWheel: (event: WheelEvent) => void;
  reveal: (row: number) => void;
}

/** `scroller` holds a sticky header of one row's height, and then the rows. */
export function useVirtual(
  scroller: RefObject<HTMLElement>,
  total: number,
  rowHeight: number,
): Virtual {
  const room = Math.max(rowHeight, useSize(scroller).height - rowHeight);
  const height = Math.min(total * rowHeight, TALLEST);
  const range = Math.max(0, total * rowHeight - room);
  const scale = height < TALLEST ? 1 : range / (height - room);
  // A pixel of the scroll bar may stand for many rows, so the exact offset is kept beside it.
  const exact = useRef({ offset: 0, scrollTop: 0 });
  const [, setPosition] = useState(exact.current);
  const { scrollTop } = exact.current;
  const offset = scale === 1 ? scrollTop : Math.min(exact.current.offset, range);

  function scrollTo(to: number): void {
    const element = scroller.current;
    if (!element) return;
    element.scrollTop = clamp(to, 0, range) / scale;
    setPosition((exact.current = { offset: clamp(to, 0, range), scrollTop: element.scrollTop }));
  }

  return {
    first: Math.floor(Math.min(offset, range) / rowHeight),
    visible: Math.ceil(room / rowHeight) + 1,
    height,
    top: (row) => row * rowHeight - offset + scrollTop,
    onScroll: () => {
      const now = scroller.current?.scrollTop ?? 0;
      if (now !== exact.current.scrollTop)
        setPosition((exact.current = { offset: now * scale, scrollTop: now }));
    },
    // The wheel moves rows at their own pace, however the bar is scaled.
    onWheel: (event) => {
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (scale === 1 || event.ctrlKey || sideways) return;
      event.preventDefault();
      scrollTo(exact.current.offset + event.deltaY * (event.deltaMode === 0 ? 1 : rowHeight));
    },
    reveal: (row) => scrollTo(clamp(offset, (row + 1) * rowHeight - room, row * rowHeight)),
  };
}
