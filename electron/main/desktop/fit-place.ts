export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Moves and shrinks a window as little as it takes to lie wholly in `workArea`: screens come and go. */
export function fitInto(bounds: Area, workArea: Area): Area {
  const width = Math.min(bounds.width, workArea.width);
  const height = Math.min(bounds.height, workArea.height);
  return {
    x: clamp(bounds.x, workArea.x, workArea.x + workArea.width - width),
    y: clamp(bounds.y, workArea.y, workArea.y + workArea.height - height),
    width,
    height,
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
