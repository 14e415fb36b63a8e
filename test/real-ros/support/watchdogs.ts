import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** Returns the process group leaders of the watchdogs whose executors were started in `directory`. */
export function findWatchdogPids(directory: string): number[] {
  const isWatchdog = (pid: number): boolean => {
    try {
      return (
        readlinkSync(`/proc/${pid}/cwd`) === directory &&
        readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('\0bt-executor-watchdog\0') &&
        new RegExp(`\\) \\S \\d+ ${pid} `).test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      );
    } catch {
      // The process has exited, or belongs to another user.
      return false;
    }
  };
  return readdirSync('/proc').map(Number).filter(Number.isInteger).filter(isWatchdog);
}

/** A watchdog would otherwise outlive its test, in a ROS domain that a later test uses. */
export function killWatchdogs(directory: string): void {
  for (const pid of findWatchdogPids(directory)) {
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // ESRCH: the group has exited.
    }
  }
}
