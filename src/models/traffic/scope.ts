/** Whether the running trial's traffic is being recorded or replayed. */
export function isTaped(): boolean {
  return false;
}
