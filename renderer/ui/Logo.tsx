import icon from '../../assets/icon.svg';

/** The app's icon, whose file has a tenth of margin on each side. */
export function Logo({ className }: { className?: string }) {
  return <img src={icon} alt="" draggable={false} className={className} />;
}
