import { setFlagsFromString } from 'node:v8';

/**
 * V8 keeps doubling its space for new objects while a process is busy, by more than 100 MiB in all.
 * That memory is the model's. The flag for the space's size is read only at start-up, but this one is not.
 */
export function keepYoungSpaceSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
