import { parsePartName } from './gguf/part-names.ts';

/** How browsers, LM Studio, GPT4All, Ollama, llama.cpp, the Hugging Face tools and Headroom mark a download. */
const UNFINISHED =
  /\.gguf\.(.*\.)?(part|partial|crdownload|download|downloadInProgress|ipull|tmp)$|^[0-9a-f]{40,}.*\.incomplete$|\.gguf\.incomplete$|^(incomplete-|downloading_).*\.gguf|^sha256-[0-9a-f]+-partial/i;

/** Projectors, drafters and importance matrices. Many chat models have "imatrix" or "MTP" elsewhere in their name. */
const COMPANION = /mmproj|^mtp-|^imatrix|\.imatrix\.gguf$/i;

export const isUnfinishedDownload = (fileName: string): boolean => UNFINISHED.test(fileName);

/** Whether a file is worth a look as a model: a finished GGUF, and the first part if it has several. */
export function namesAModel(fileName: string): boolean {
  const isFirstPart = (parsePartName(fileName)?.number ?? 1) === 1;
  // macOS leaves a `._` twin beside each file on drives that it doesn't format.
  const isGguf = /\.gguf$/i.test(fileName) && !fileName.startsWith('._');
  return isGguf && isFirstPart && !COMPANION.test(fileName) && !isUnfinishedDownload(fileName);
}
