import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** The identity of a process, and its view of other processes. */
export interface ProcessInfo {
  readonly hostName: string;
  /** Equal for processes whose PIDs are comparable. Containers that share a host name differ in it. */
  readonly pidNamespace: string;
  readonly pid: number;
  isProcessAlive(pid: number): boolean;
}

export function getProcessInfo(): ProcessInfo {
  return { hostName: hostname(), pidNamespace: readPidNamespace(), pid: process.pid, isProcessAlive };
}

/** The initial namespace has the same inode number on every Linux host, so the boot ID is included. */
function readPidNamespace(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8') + readlinkSync('/proc/self/ns/pid');
  } catch {
    // A system without /proc is treated as one namespace.
    return '';
  }
}

function isProcessAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
