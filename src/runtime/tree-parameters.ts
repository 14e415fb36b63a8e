import type { ParameterBinder } from '../core/tree-parameters.ts';
import type { ParameterStore } from '../ros/transport/parameters.ts';

/** Creates a binder that declares each parameter of a tree in `store`, unless the node has declared that name. */
export function createStoreBinder(store: ParameterStore): ParameterBinder {
  return (definition) => {
    const description = 'Read by a tree.';
    const parameter = store.declareParameter({ ...definition, description, isDynamic: true, hasReaderDefaults: true });
    return () => (parameter.hasReaderDefaults && !parameter.isSet ? undefined : parameter.value);
  };
}
