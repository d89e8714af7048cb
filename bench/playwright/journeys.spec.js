// The journeys of ../features, as a Playwright Test user would write them.
import {expect, test as base} from '@playwright/test';
import {beAlice, callTool, expectGained, perTrial, records, reset, stockKettles} from './site.js';

const test = base.extend(perTrial);
const kettle = [{owner: 'alice', product: 'Blue kettle', total: '40.00'}];

async function enterShop({page, context, request, baseURL}) {
  await reset(request);
  await stockKettles(request);
  await beAlice(context, baseURL);
  await page.goto('/');
  return records(request);
}

const journeys = {
  async ui({page, context, request, baseURL}) {
    const before = await enterShop({page, context, request, baseURL});
    await page.getByRole('link', {name: 'Blue kettle'}).click();
    await page.getByLabel('Quantity').fill('1');
    await page.getByRole('button', {name: 'Add to cart'}).click();
    await page.getByRole('link', {name: 'Checkout'}).click();
    await page.getByLabel('Full name').fill('Alice');
    await page.getByLabel('Street address').fill('14 Alder Row');
    await page.getByLabel('ZIP code').fill('97205');
    await page.getByLabel('I will pay on delivery').check();
    await page.getByRole('button', {name: 'Place order'}).click();
    await expectGained(request, before, kettle);
  },

  async tool({page, context, request, baseURL}) {
    const before = await enterShop({page, context, request, baseURL});
    await callTool(page, 'buy', {product: 'Blue kettle', quantity: 1});
    await expectGained(request, before, kettle);
  },

  async react({page, request}) {
    await reset(request);
    await page.goto('/');
    const before = await records(request, 'bookings');
    await page.getByRole('link', {name: 'Book a room'}).click();
    await page.getByLabel('Title').fill('Planning');
    await page.getByRole('combobox', {name: 'Room'}).click();
    await page.getByRole('option', {name: 'Boathouse'}).click();
    await page.getByLabel('Day').selectOption('Thursday');
    await page.getByLabel('People').fill('9');
    await page.getByLabel('Catering').check();
    await page.getByRole('button', {name: 'Book'}).click();
    await expect(page.getByRole('heading', {name: 'Planning'})).toBeVisible();
    await expectGained(request, before, [{title: 'Planning', room: 'Boathouse', day: 'Thursday'}], 'bookings');
  },

  async large({page, request}) {
    await reset(request);
    await page.goto('/');
    const before = await records(request);
    await page.getByLabel('Quantity').fill('3');
    await page.getByRole('button', {name: 'Order part 1873'}).click();
    await expect(page.getByText('Ordered part 1873')).toBeVisible();
    await expectGained(request, before, [{part: '1873', quantity: '3'}]);
  },
};

// Separate tests, because --repeat-each would start a worker for each.
for (let trial = 1; trial <= Number(process.env.TRIALS); trial++) {
  test(`trial ${trial}`, journeys[process.env.JOURNEY]);
}
