/** The value of a child index in a node's state while no child is selected. */
export const NO_CHILD = -1;
