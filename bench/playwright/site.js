// What the environment file says, for both Playwright runners.
import {randomUUID} from 'node:crypto';
import {expect} from '@playwright/test';

/** Gives each test a tenant of its own, as `headers` does. */
export const perTrial = {extraHTTPHeaders: async ({}, use) => use({'X-Tenant': randomUUID()})};

export const reset = async (request) => expect(await request.post('/test/reset')).toBeOK();

export const stockKettles = async (request) =>
  expect(await request.patch('/test/products/blue-kettle', {data: {price: '40.00', stock: 5}})).toBeOK();

export const beAlice = (context, baseURL) => context.addCookies([{name: 'sid', value: 'alice-demo-session', url: baseURL}]);

const oracles = {orders: '/test/orders', bookings: '/api/bookings'};

export const records = async (request, oracle = 'orders') => (await (await request.get(oracles[oracle])).json())[oracle];

export async function expectGained(request, before, wanted, oracle = 'orders') {
  const gained = async () => (await records(request, oracle)).filter(({id}) => !before.some((old) => old.id === id));
  // The default intervals start at 100 ms, which would be time lost to polling.
  await expect.poll(gained, {intervals: [5, 10, 20, 50]}).toMatchObject(wanted);
}

export const callTool = (page, name, input) => page.evaluate(async ([name, input]) => {
  const tool = (await document.modelContext.getTools()).find((listed) => listed.name === name);
  return document.modelContext.executeTool(tool, input);
}, [name, input]);
