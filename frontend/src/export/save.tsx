/** Hands the user files that are made in the browser. */

import font from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2";
import { domToBlob } from "modern-screenshot";
import type { ComponentChildren } from "preact";
import { sharply } from "../map/resolution";
import { attempt } from "../state/activity";
import { themeColor } from "../state/theme";
import { IconButton } from "../ui/Icon";

const MARGIN = 16;

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const stem = (name: string): string => name.replace(/(\.[a-z]{2,7}){1,2}$/i, "");

/** The page's font as CSS that needs no server. */
export async function embeddedFont(): Promise<string> {
  const bytes = await (await fetch(font)).bytes();
  const source = `url(data:font/woff2;base64,${bytes.toBase64()})`;
  return `@font-face { font-family: Inter; font-weight: 100 900; src: ${source}; }`;
}

function hideControls(node: Node): void {
  if (!(node instanceof HTMLElement && node.matches(".off-picture, .icon-button"))) return;
  for (const part of [node, ...node.querySelectorAll<HTMLElement>("*")]) {
    part.style.visibility = "hidden";
  }
}

/** Saves the `.picture` around it as a PNG, less what is `.off-picture`. */
export function SavePicture({ name }: { name: string }) {
  async function take(button: Element): Promise<void> {
    const element = button.closest(".picture") as HTMLElement;
    const picture = await sharply(async () =>
      domToBlob(element, {
        scale: 2,
        width: element.offsetWidth + 2 * MARGIN,
        height: element.offsetHeight + 2 * MARGIN,
        style: { border: `${MARGIN}px solid transparent`, boxSizing: "border-box" },
        backgroundColor: themeColor("surface"),
        font: { cssText: await embeddedFont() },
        features: { restoreScrollPosition: true },
        onCloneEachNode: hideControls,
      }),
    );
    save(`${name}.png`, picture);
  }
  return (
    <IconButton
      icon="image"
      label={`Save the ${name} as PNG`}
      onClick={({ currentTarget }) => attempt(() => take(currentTarget as Element))}
    />
  );
}

interface SavableProps {
  title: string;
  about: string;
  name: string;
  /** Shown beside the title. */
  value?: string;
  children: ComponentChildren;
}

/** A titled, explained view that can be saved. */
export const Savable = ({ title, about, name, value, children }: SavableProps) => (
  <section class="picture stack tight">
    <div>
      <div class="row">
        <h3>{title}</h3>
        <span class="push">{value}</span>
        <SavePicture name={name} />
      </div>
      <p class="hint">{about}</p>
    </div>
    {children}
  </section>
);
