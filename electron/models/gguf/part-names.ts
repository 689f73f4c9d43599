const PART_SUFFIX = /^(?<stem>.*)-(?<number>\d{5})-of-(?<count>\d{5})(?:\.gguf)?$/is;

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
  const padded = (number: number): string => String(number).padStart(5, '0');
  return Array.from({ length: count }, (_, index) => `${stem}-${padded(index + 1)}-of-${padded(count)}.gguf`);
}

/** A file's name without its extension and part number. */
export function stemOf(fileName: string): string {
  return parsePartName(fileName)?.stem ?? fileName.replace(/\.gguf$/i, '');
}
