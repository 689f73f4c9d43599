import type { Command } from 'commander';
import { describePlan } from '../describe-plan.ts';
import { tellCrash, withNotices } from '../engine-events.ts';
import { loadChoices, type LoadFlags, withLoadFlags } from '../load-flags.ts';
import type { Session } from '../session.ts';

export function planCommand(program: Command, session: Session): void {
  withLoadFlags(program.command('plan'))
    .description('show where a model would run, and why')
    .argument('<model>', 'a path, or a name in the library')
    .action(async (model: string, flags: LoadFlags) => {
      const { engine, models } = session.services();
      const { path } = await models.resolve(model);
      const plan = await withNotices(session, () =>
        engine.plan(
          { path, ...loadChoices(flags) },
          { signal: session.signal, onEvent: (event) => event.type === 'crash' && tellCrash(session, event) },
        ),
      );
      session.print(plan, describePlan(plan));
    });
}
