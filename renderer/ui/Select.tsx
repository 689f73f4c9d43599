import { Check, ChevronDown } from 'lucide-react';
import { Button, ListBox, ListBoxItem, Popover, Select as AriaSelect, SelectValue } from 'react-aria-components';
import { Field, type FieldProps } from './Field.tsx';

interface Props<Id extends string> extends Omit<FieldProps, 'error'> {
  options: readonly { id: Id; label: string }[];
  value: Id | null;
  onChange: (id: Id) => void;
  placeholder?: string;
  isDisabled?: boolean;
}

export function Select<Id extends string>({ label, hideLabel, description, options, onChange, ...rest }: Props<Id>) {
  return (
    <AriaSelect {...rest} onChange={(id) => onChange(id as Id)}>
      <Field label={label} hideLabel={hideLabel} description={description}>
        <Button className="field flex items-center justify-between gap-2 text-left">
          <SelectValue className="truncate data-placeholder:text-muted">
            {({ selectedText, defaultChildren }) => selectedText || defaultChildren}
          </SelectValue>
          <ChevronDown aria-hidden className="size-4 text-muted" />
        </Button>
      </Field>
      <Popover offset={4} className="floating flex min-w-(--trigger-width) flex-col">
        <ListBox items={options} className="overflow-y-auto p-1 outline-none">
          {(option) => (
            <ListBoxItem textValue={option.label} className="option group justify-between">
              {option.label}
              <Check aria-hidden className="invisible size-4 text-accent group-data-selected:visible" />
            </ListBoxItem>
          )}
        </ListBox>
      </Popover>
    </AriaSelect>
  );
}
