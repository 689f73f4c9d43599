/** A long array or text, such as a vocabulary, of which only the length is kept. */
export interface SkippedArray {
  skippedLength: number;
}

export type GgufScalar = string | number | boolean;
export type GgufValue = GgufScalar | GgufScalar[] | SkippedArray;

export interface GgufTensor {
  name: string;
  dims: number[];
  /** ggml's number for the tensor's type. */
  type: number;
  bytes: number;
}

/** A model's header, with the tensors of all its parts. */
export interface GgufHeader {
  metadata: Record<string, GgufValue>;
  tensors: GgufTensor[];
}

export type ModelKind = 'chat' | 'embedding' | 'projector' | 'adapter' | 'other';

export interface ModelFile {
  /** The first part, by a path that the engine can open. */
  path: string;
  /** Every part, under the name that it really has. */
  parts: string[];
  name: string;
  /** Of all parts. */
  bytes: number;
  /** Changes when the file does, and not when it moves. */
  fingerprint: string;
  kind: ModelKind;
  header: GgufHeader;
}
