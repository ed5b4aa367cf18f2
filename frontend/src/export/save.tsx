/** Hands the user files that are made in the browser. */

import { domToBlob } from "modern-screenshot";
import { attempt } from "../state/activity";
import { themeColor } from "../state/theme";
import { IconButton } from "../ui/Icon";

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const stem = (name: string): string => name.replace(/(\.[a-z]{2,7}){1,2}$/i, "");

/** Saves the `.picture` around it as a PNG, less what is `.off-picture`. */
export function SavePicture({ name }: { name: string }) {
  async function take(button: Element): Promise<void> {
    const picture = await domToBlob(button.closest(".picture") as HTMLElement, {
      scale: 2,
      backgroundColor: themeColor("surface"),
      onCloneEachNode(node) {
        if (node instanceof HTMLElement && node.matches(".off-picture, .icon-button")) {
          for (const part of [node, ...node.querySelectorAll<HTMLElement>("*")]) {
            part.style.visibility = "hidden";
          }
        }
      },
    });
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
