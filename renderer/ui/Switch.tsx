import { SwitchButton, SwitchField } from 'react-aria-components';

interface Props {
  label: string;
  hideLabel?: boolean;
  isSelected: boolean;
  isDisabled?: boolean;
  onChange: (isSelected: boolean) => void;
}

export function Switch({ label, hideLabel, ...rest }: Props) {
  return (
    <SwitchField {...rest}>
      <SwitchButton className="group relative flex items-center justify-between gap-3 data-disabled:opacity-50">
        <span className={hideLabel ? 'sr-only' : 'font-medium'}>{label}</span>
        <span className="h-5 w-9 shrink-0 rounded-full bg-selected p-0.5 outline-offset-1 outline-accent transition-colors group-data-focus-visible:outline-2 group-data-selected:bg-accent">
          <span className="block size-4 rounded-full bg-muted transition-transform group-data-selected:bg-on-accent group-data-selected:translate-x-4" />
        </span>
      </SwitchButton>
    </SwitchField>
  );
}
