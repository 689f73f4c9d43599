import { MIB } from './units.ts';

export const MAX_ATTACHMENT_BYTES = 100 * MIB;
export const MAX_TITLE_LENGTH = 200;
