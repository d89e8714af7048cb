import {defineConfig} from '@playwright/test';

// Playwright Test alone does not pay for loading playwright-bdd.
const bdd = process.env.FEATURE && (await import('playwright-bdd')).defineBddConfig({
  features: process.env.FEATURE,
  steps: 'playwright/steps.js',
  outputDir: '.generated/specs',
});

export default defineConfig({
  testDir: bdd || 'playwright',
  outputDir: '.generated/results',
  fullyParallel: true,
  reporter: 'dot',
  use: {
    baseURL: process.env.SITE_URL,
    trace: 'off',
    launchOptions: {executablePath: process.env.JOURNEYPROOF_BROWSER, args: ['--enable-features=WebMCP']},
  },
});
