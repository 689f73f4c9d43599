/* oxlint-disable no-control-regex -- file signatures are made of control characters */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer that stands in for the real file'],
  [/^\s*<(!doctype|html|head|body|\?xml|!--)/i, 'a web page (HTML), probably saved in place of the download'],
  [/^PK\x03\x04/, 'a zip archive (PyTorch checkpoints are too)'],
  [/^(\x1f\x8b|7z\xbc\xaf|Rar!|\xfd7zXZ|\x28\xb5\x2f\xfd)/, 'a compressed archive'],
  [/^.{4}\0{4}\{/s, 'a safetensors file, which has to be converted first'],
  [/^(lmgg|fmgg|tjgg|algg)/, 'in the old GGML format, which GGUF replaced'],
  [/^\x80[\x02-\x05]/, 'a PyTorch checkpoint, which has to be converted first'],
  [/^%PDF/, 'a PDF document'],
  [/^(\x89PNG|\xff\xd8\xff|GIF8)/, 'a picture'],
  [/^(MZ|\x7fELF)/, 'a program'],
  [/^\0+$/, 'filled with zeros, like a download that never finished'],
  [/^\s*[{[]/, 'a JSON file'],
  [/^[^\0-\x08\x0e-\x1f]+$/, 'a text file'],
];

/** What a file that isn't GGUF is instead, from its first bytes, as words that follow "It is". */
export function describeForeignFile(start: Buffer): string | null {
  const text = start.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  return SIGNATURES.find(([signature]) => signature.test(text))?.[1] ?? null;
}
