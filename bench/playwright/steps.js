// The steps of ../features, for playwright-bdd.
import {expect} from '@playwright/test';
import {createBdd, test as base} from 'playwright-bdd';
import {beAlice, callTool, expectGained, perTrial, records, reset, stockKettles} from './site.js';

export const test = base.extend({...perTrial, start: async ({}, use) => use({})});
const {Given, When, Then} = createBdd(test);

Given('the goal is {string}', ({request}, _goal) => reset(request));
Given('fixture "kettle-in-stock" is loaded', ({request}) => stockKettles(request));
Given('I am "alice"', ({context, baseURL}) => beAlice(context, baseURL));
Given('I am at {string}', async ({page, request, start}, path) => {
  await page.goto(path);
  start.records = await records(request, process.env.ORACLE);
});
When('I click {word} {string}', ({page}, role, name) => page.getByRole(role, {name}).click());
When('I fill {string} with {string}', ({page}, label, text) => page.getByLabel(label).fill(text));
When('I select {string} in {string}', ({page}, option, label) => page.getByLabel(label).selectOption(option));
When('I check {string}', ({page}, label) => page.getByLabel(label).check());
When(/^I call tool "(\w+)" with (.*)$/, ({page}, name, input) => callTool(page, name, JSON.parse(input)));
Then('I see text {string}', ({page}, text) => expect(page.getByText(text)).toBeVisible());
Then('I see heading {string}', ({page}, name) => expect(page.getByRole('heading', {name})).toBeVisible());
Then('oracle {string} gained 1 record matching:', ({request, start}, oracle, table) => expectGained(request, start.records, table.hashes(), oracle));
