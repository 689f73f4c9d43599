export function FirstLaunch() {
  return null;
}
