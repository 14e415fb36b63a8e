import { jest } from '@jest/globals';
import { ResponseSender } from '../../src/transports/rclnodejs/response-sender.ts';
import { VirtualClock } from '../../src/util/virtual-clock.ts';

/** Sends one response, whose attempts time out until the client is discovered at `discoveryTimeMs`. */
function sendResponse(discoveryTimeMs: number) {
  const clock = new VirtualClock();
  const [onError, onDelivery, release] = [jest.fn(), jest.fn(), jest.fn()];
  const sender = new ResponseSender(clock, onError);
  const server = { isOpen: true };
  sender.sendResponse(server, { release }, () => {
    if (clock.now() < discoveryTimeMs) throw new Error('client will not receive response');
    onDelivery();
  });
  const getCallCounts = () => ({
    deliveryCount: onDelivery.mock.calls.length,
    errorCount: onError.mock.calls.length,
    releaseCount: release.mock.calls.length,
  });
  return { clock, sender, server, getCallCounts };
}

test.each([0, 50, 3000, 12_000])('a client that is discovered after %d ms receives its response once', (delayMs) => {
  const { clock, sender, getCallCounts } = sendResponse(delayMs);
  expect(sender.hasPendingResponses).toBe(delayMs > 0);
  clock.advance(60_000);
  expect(getCallCounts()).toEqual({ deliveryCount: 1, errorCount: 0, releaseCount: 1 });
  expect(sender.hasPendingResponses).toBe(false);
});

test('a response to a client that is never discovered is reported once', () => {
  const { clock, getCallCounts } = sendResponse(Infinity);
  clock.advance(60_000);
  expect(getCallCounts()).toEqual({ deliveryCount: 0, errorCount: 1, releaseCount: 1 });
});

test.each([
  ['its server', ({ server }) => (server.isOpen = false)],
  ['the sender', ({ sender }) => sender.close()],
])('a response is not sent again after %s is closed', (_owner, closeOwner) => {
  const pendingResponse = sendResponse(50);
  closeOwner(pendingResponse);
  pendingResponse.clock.advance(60_000);
  expect(pendingResponse.getCallCounts()).toEqual({ deliveryCount: 0, errorCount: 0, releaseCount: 1 });
});
