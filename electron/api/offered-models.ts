import type { Models } from '../models/models.ts';
import { ApiError, badField } from './errors.ts';

export interface OfferedModel {
  name: string;
  path: string;
  kind: 'chat' | 'embedding';
}

export interface OfferedModels {
  list(): Promise<OfferedModel[]>;
  /** Without a name, the model that the server was started with. */
  find(name: string | undefined, kind?: OfferedModel['kind']): Promise<OfferedModel>;
}

/** `first` and the library. A client can name no other file. */
export function offerModels(library: Pick<Models, 'list'>, first?: OfferedModel): OfferedModels {
  async function list(): Promise<OfferedModel[]> {
    const others = (await library.list()).filter(({ name, path }) => name !== first?.name && path !== first?.path);
    return first ? [first, ...others] : others;
  }

  async function lookUp(name: string): Promise<OfferedModel> {
    if (name === first?.name) return first;
    const all = [...(first ? [first] : []), ...(await library.list())];
    const found =
      all.find((model) => model.name === name || model.path === name) ??
      all.find((model) => loosely(model.name) === loosely(name));
    if (found) return found;
    throw new ApiError(
      404,
      'model_not_found',
      `There is no model named "${name}". GET /v1/models lists them.`,
      'model',
    );
  }

  return {
    list,
    async find(name, kind) {
      const model = name ? await lookUp(name) : first;
      if (!model) throw badField(['model'], 'Name a model. GET /v1/models lists them.');
      if (kind && model.kind !== kind)
        throw badField(['model'], `"${model.name}" is made for ${model.kind}, not ${kind}.`);
      return model;
    },
  };
}

function loosely(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/\.gguf$/, '');
}
