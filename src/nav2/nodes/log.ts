import { defineNode } from '../../core/node-type.ts';
import { createInputPort } from '../../core/ports.ts';
import { Status } from '../../core/status.ts';
import { anyType, createEnumType } from '../../core/value-types.ts';
import { formatValue } from '../../util/values.ts';

/** The logger has no debug level, which ROS hides by default, and no fatal level. */
const LOGGER_METHODS = { DEBUG: undefined, INFO: 'info', WARN: 'warn', ERROR: 'error', FATAL: 'error' } as const;

export const Log = defineNode({
  id: 'Log',
  kind: 'action',
  origin: 'nav2',
  possibleStatuses: [Status.SUCCESS],
  description: "Writes a message to the node's log. It needs no ROS.",
  ports: {
    level: createInputPort(
      createEnumType('DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL'),
      'INFO, WARN or ERROR. FATAL is written as ERROR, and DEBUG is not written.',
      'INFO',
    ),
    message: createInputPort(anyType, 'A text, or a key with a value of any type.'),
  },
  create: ({ tree }, { level, message }) => ({
    tick() {
      const method = LOGGER_METHODS[level.get()];
      const value = message.get();
      if (method) tree.log[method](typeof value === 'string' ? value : formatValue(value));
      return Status.SUCCESS;
    },
  }),
});
