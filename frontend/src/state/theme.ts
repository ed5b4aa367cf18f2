import { effect, signal } from "@preact/signals";

const KEY = "somscope-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const preferred = () => localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light");

export const theme = signal(preferred());
const follow = () => {
  theme.value = preferred();
};
system.addEventListener("change", follow);
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function switchTheme(): void {
  localStorage.setItem(KEY, theme.value === "dark" ? "light" : "dark");
  follow();
}

/** A color of the current theme, for what is drawn outside CSS. */
export const themeColor = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
