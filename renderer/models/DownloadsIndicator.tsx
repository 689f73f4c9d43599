export function DownloadsIndicator() {
  return null;
}
