import { FIELD_REFUSALS, RefusalError } from '../../protocol/errors.ts';

/** Whatever goes wrong with a schema is the fault of the request's field, and no crash. */
export function blaming<T>(field: keyof typeof FIELD_REFUSALS, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new RefusalError('invalid-input', `${FIELD_REFUSALS[field]} ${(error as Error).message}`);
  }
}
