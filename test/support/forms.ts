import type { Page } from 'playwright-core';

// An open dialog is last in the page, so `last` prefers its controls to those behind it.
export const click = (page: Page, name: string) =>
  page.getByRole('button', { name, exact: true }).last().click();

export const fill = (page: Page, label: string, text: string) =>
  page.getByLabel(label, { exact: true }).last().fill(text);

export const openTab = (page: Page, name: string) =>
  page.locator('.tabs').getByRole('link', { name }).click();

/** Presses a dialog's button, and waits for the dialog to close. */
export async function submit(page: Page, name: string) {
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}
