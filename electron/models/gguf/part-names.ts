const PART_SUFFIX = /^(?<stem>.*)-(?<number>\d{5})-of-(?<count>\d{5})(?:\.gguf)?$/is;

const padded = (number: number): string => String(number).padStart(5, '0');

export interface PartName {
  stem: string;
  number: number;
  count: number;
}

/** Reads a name such as `model-00002-of-00003.gguf`, in any letter case and with or without its extension. */
export function parsePartName(fileName: string): PartName | null {
  const { stem, number, count } = PART_SUFFIX.exec(fileName)?.groups ?? {};
  return stem === undefined ? null : { stem, number: Number(number), count: Number(count) };
}

/** The names of all parts, spelled as the engine builds them. */
export function partNames(stem: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${stem}-${padded(index + 1)}-of-${padded(count)}.gguf`);
}

/** A file's name without its extension and part number. */
export function stemOf(fileName: string): string {
  return parsePartName(fileName)?.stem ?? fileName.replace(/\.gguf$/i, '');
}

/** The paths of all parts on a server, spelled as the given one is. A file that is no part has only itself. */
export function siblingParts(path: string): string[] {
  const name = parsePartName(path);
  if (!name || name.number < 1 || name.number > name.count) return [path];
  const ending = path.slice(`${name.stem}-00000`.length);
  return Array.from({ length: name.count }, (_, index) => `${name.stem}-${padded(index + 1)}${ending}`);
}
