import { Network } from '../../src/transports/in-process/network.ts';

/** Returns a view of `target` in which `overrides` replace the members of the same name. */
export function overrideMembers(target, overrides) {
  return new Proxy(target, {
    get(_, key) {
      const member = key in overrides ? overrides[key] : target[key];
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}

/** An in-process network on which every node's transport is wrapped, to inject faults or to observe calls. */
export class InterceptingNetwork extends Network {
  createOverrides;

  /** @param createOverrides called with each new transport; returns the `Transport` members to replace */
  constructor({ clock, types }, createOverrides) {
    super(clock, types);
    this.createOverrides = createOverrides;
  }

  createNode(options) {
    const transport = super.createNode(options);
    return overrideMembers(transport, this.createOverrides(transport));
  }
}
