/** A field made from a JSON schema, so that no option is declared again here. */

import { useId } from "preact/hooks";
import type { Option } from "../../api/library";

interface Props {
  schema: Option;
  value: unknown;
  /** What holds while the option is unset. */
  fallback: unknown;
  onChange: (value: unknown) => void;
}

const WORDS: Record<string, string> = {
  true: "yes",
  false: "no",
  "\t": "tab",
  " ": "space",
  ".": "point",
  ",": "comma",
};
const show = (value: unknown): string =>
  Array.isArray(value) ? value.join("; ") : (WORDS[`${value}`] ?? `${value ?? ""}`);

const isNumeric = (type?: string) => type === "integer" || type === "number";

/** What is not a number goes to the server as it was typed, and is refused there by name. */
function read(text: string, type?: string): unknown {
  if (text === "") return undefined;
  if (type === "array") return text.split(";").map((part) => part.trim());
  if (isNumeric(type)) return Number.isFinite(Number(text)) ? Number(text) : text;
  return Object.keys(WORDS).find((sign) => WORDS[sign] === text) ?? text;
}

export function Field({ schema, value, fallback, onChange }: Props) {
  const id = useId();
  const { type, ...rule } = schema.anyOf?.[0] ?? schema;
  let choices: unknown[] | undefined = type === "boolean" ? [false, true] : rule.enum;
  if (choices && (value ?? fallback) == null) choices = [undefined, ...choices];
  const shared = { id, "aria-describedby": `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{schema.title}</label>
      {choices ? (
        <select
          {...shared}
          value={show(value ?? fallback)}
          onChange={({ currentTarget }) => onChange(choices?.[currentTarget.selectedIndex])}
        >
          {choices.map((choice) => (
            <option value={show(choice)}>{show(choice) || "automatic"}</option>
          ))}
        </select>
      ) : (
        <input
          {...shared}
          inputMode={isNumeric(type) ? "decimal" : "text"}
          defaultValue={show(value)}
          placeholder={show(fallback) || "automatic"}
          onChange={({ currentTarget }) => onChange(read(currentTarget.value, type))}
        />
      )}
      <span id={`${id}-hint`} class="hint">
        {schema.description}
        {type === "array" && " Put ; between them."}
      </span>
    </div>
  );
}
