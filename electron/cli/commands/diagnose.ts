import type { Command } from 'commander';
import type { Session } from '../session.ts';

export function diagnoseCommand(_program: Command, _session: Session): void {}
