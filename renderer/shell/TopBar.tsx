import type { ReactNode } from 'react';
import { useNavigation } from '../navigation.ts';
import { SidebarToggle } from './Sidebar.tsx';

export function TopBar({ children }: { children?: ReactNode }) {
  const { isSidebarOpen } = useNavigation();
  return (
    <header className="flex h-12 shrink-0 items-center gap-1 px-2">
      {!isSidebarOpen && <SidebarToggle label="Show the sidebar" />}
      {children}
    </header>
  );
}
