import icon from '../../assets/icon.svg';

/** The app's icon. */
export function Logo({ className }: { className?: string }) {
  return <img src={icon} alt="" draggable={false} className={className} />;
}
