export const MAX_FILE_BYTES = 10 * 1024 * 1024;
/** The nodes of one tree, with its subtrees expanded. */
export const MAX_NODE_COUNT = 100_000;
/** The total length of one tree's ports and scripts, with its subtrees expanded. Each call binds its scripts again. */
export const MAX_EXPANDED_TEXT_LENGTH = 10 * 1024 * 1024;
/** The elements of one file, which may contain several trees and their models. */
export const MAX_ELEMENT_COUNT = 250_000;
export const MAX_DEPTH = 256;
export const MAX_PAYLOAD_BYTES = 1024 * 1024;
/** Per check and element. The cost is quadratic, because locating an attribute scans its whole tag. */
export const MAX_ATTRIBUTE_ERROR_COUNT = 100;
