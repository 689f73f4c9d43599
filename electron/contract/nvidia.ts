import { eventIterator, oc, type } from '@orpc/contract';
import * as z from 'zod';
import type { DownloadProgress } from './models.ts';

export type PackState =
  /** `outdated`: what is installed belongs to another version's engine, and is not used. */
  | { kind: 'absent' | 'outdated' | 'installing' | 'installed' }
  | { kind: 'downloading'; progress: DownloadProgress }
  | { kind: 'failed'; message: string };

export interface PackStatus {
  state: PackState;
  fileName: string;
  bytes: number;
  unpackedBytes: number;
  /** A build without a release page takes the pack only as a file. */
  canDownload: boolean;
  /** `unserved`: the card or its driver is too old for the pack. */
  card: 'none' | 'unserved' | 'served';
  /** Whether any of a pack or its download lies on the disk. */
  isRemovable: boolean;
  isOffered: boolean;
}

export const nvidiaContract = {
  /** Null in a build without a pack. Its `card` is `none` until `findCard` has looked. */
  watch: oc.output(eventIterator(type<PackStatus | null>())),
  /** Asks the driver, once a launch. With `onlyToOffer`, not after the offer was answered. */
  findCard: oc.input(z.object({ onlyToOffer: z.boolean() })),
  /** Whether it ended with the pack installed. */
  download: oc.output(type<boolean>()),
  /** Ends the offer, and puts a failure away. */
  dismiss: oc,
  /** Also cancels a download. */
  remove: oc,
};
