import { jest } from '@jest/globals';
import { TypeCatalog } from '../../src/ros/messages/type-catalog.ts';
import { findInstalledType } from '../../src/ros/messages/type-sources.ts';
import { createTempDirectory } from '../support/trees.ts';

afterEach(() => jest.restoreAllMocks());

/** Returns a catalog of the installed package `shop`, whose share directory contains `files`. */
function installPackage(files: Record<string, string>): TypeCatalog {
  const prefix = createTempDirectory({
    'share/ament_index/resource_index/packages/shop': '',
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`share/shop/${path}`, text])),
  });
  jest.replaceProperty(process, 'env', { AMENT_PREFIX_PATH: prefix });
  return new TypeCatalog([findInstalledType]);
}

const ITEM_IDL = String.raw`#ifndef SHOP_ITEM
/* A block comment; with "quotes". */
module shop { module msg {
  typedef double double__2[2];
  module Item_Constants { const unsigned long long MAX_ID = 18446744073709551615; const string URL = "a://b#c"; };
  @verbatim (language="comment", text="An item (one)." "\n" "Second line")
  struct Item {
    @default (value="Hello \"you\"") string<16> label;  // a line comment
    @key @default (value=-1.5e1) float weight;
    @default (value="(1.0, 2.5)") double__2 size;
    @default (value="('a, b', '')") sequence<string<8>, 3> tags;
    @default (value=TRUE) boolean is_new;
    unsigned short count, spare;
    long long ids[1];
  };
}; };
#endif`;

test.each([
  ['LF', ITEM_IDL],
  ['a byte order mark and CRLF', `\uFEFF${ITEM_IDL.replaceAll('\n', '\r\n')}`],
])('an IDL-only message with %s has its fields, bounds, defaults and constants', (_variant, text) => {
  const type = installPackage({ 'msg/Item.idl': text }).getMessageType('shop/Item');
  const message = type.decode(type.encode({ count: 65535, ids: [-1] }));
  expect(message).toMatchObject({ label: 'Hello "you"', weight: -15, tags: ['a, b', ''], is_new: true, count: 65535 });
  expect([[...message.size], [...message.ids], message.spare]).toEqual([[1, 2.5], [-1n], 0]);
  expect(Object.fromEntries(type.constants)).toEqual({ MAX_ID: 2n ** 64n - 1n, URL: 'a://b#c' });
  expect(() => type.encode({ tags: ['more than 8 bytes'] })).toThrow('at most 8 bytes');
});

test('an action whose source file is in a subdirectory is read from its generated IDL', () => {
  const types = installPackage({
    'orders/Sell.action': 'Item[] sequence\n---\n---\nint8 step',
    'msg/Item.msg': 'bool is_new',
    'action/Sell.idl': `#include "shop/msg/Item.idl"
      module shop { module action {
        struct Sell_Goal { sequence<shop::msg::Item> sequence; };
        struct Sell_Result { uint8 structure_needs_at_least_one_member; };
        struct Sell_Feedback { int8 step; };
      }; };`,
  });
  const { goal, result, feedback } = types.getActionType('shop/Sell');
  expect([goal.normalize({ sequence: [{}] }), result.fields, feedback.normalize({})]).toEqual([
    { sequence: [{ is_new: false }] },
    [],
    { step: 0 },
  ]);
});

test.each([
  ['struct Item { long double value; };', 'the type long double is not supported'],
  ['struct Item { int8 value }; ', 'expected ";", found "}"'],
  ['struct Item { int8 value;', 'unexpected end of file'],
  ['enum Item { A };', 'expected module, struct, typedef or const, found "enum"'],
  ['struct Other { int8 value; };', 'the struct Item is missing'],
])('the IDL "%s" is rejected, with its path and the cause', (text, cause) => {
  const types = installPackage({ 'msg/Item.idl': text });
  expect(() => types.getMessageType('shop/Item')).toThrow(`share/shop/msg/Item.idl: ${cause}`);
});
