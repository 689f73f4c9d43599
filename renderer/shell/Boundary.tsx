import { Component, type ReactNode } from 'react';
import { toFailure } from '../../electron/contract/errors.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';

interface Props {
  /** Shown in place of the usual notice. */
  fallback?: ReactNode;
  children: ReactNode;
}

/** Keeps a fault in one part of the window from blanking the rest. */
export class Boundary extends Component<Props, { message: string | null }> {
  override state = { message: null };

  static getDerivedStateFromError(error: unknown) {
    return { message: toFailure(error).message };
  }

  override render() {
    if (this.state.message === null) return this.props.children;
    const retry = <Button onPress={() => this.setState({ message: null })}>Try again</Button>;
    return (
      this.props.fallback ?? (
        <Notice tone="danger" title="Headroom can't show this" actions={retry} className="m-3">
          {this.state.message}
        </Notice>
      )
    );
  }
}
