import type { PlanView } from '../contract/plan.ts';
import { formatBytes, MIB } from '../contract/units.ts';

export function describePlan(plan: PlanView): string {
  const { predicted, available, splitInputs, expectedTokensPerSecond } = plan;
  const memory = (usedMiB: number, ofMiB: number): string =>
    `${formatBytes(usedMiB * MIB)} of ${formatBytes(ofMiB * MIB)}`;
  const onGpu = plan.mode !== 'cpu';
  const source = plan.isSpeedMeasured ? ', as in its last answers' : '';
  const rows = [
    ['Runs on', onGpu ? `${plan.label} (${plan.backend})` : plan.label],
    ['Context', `${plan.contextSize} tokens`],
    ['GPU memory', onGpu && memory(predicted.vramMiB, available.vramMiB)],
    ['Memory', memory(predicted.ramMiB, available.ramMiB)],
    ['Split inputs', onGpu && `${splitInputs.needed} of ${splitInputs.limit}`],
    ['Expected', expectedTokensPerSecond && `about ${Math.round(expectedTokensPerSecond)} tokens a second${source}`],
  ] as const;
  const table = rows.filter(([, value]) => value).map(([name, value]) => `${name.padEnd(14)}${value}`);
  return [...table, '', ...plan.reasons.map((reason) => `- ${reason}`)].join('\n');
}
