import type { Schema } from "../../api/client";
import { modelSchema, type Option, type Options } from "../../api/library";
import { useAnswer } from "../../state/answer";
import { Loaded } from "../../ui/states";
import { Field } from "./Field";

interface Props {
  given: Schema["ReadOptions"];
  /** The table as it was last read, if it could be. */
  table?: Pick<Schema["Dataset"], "options" | "sheets">;
  /** Null asks for a guess. */
  onChange: (changes: Options) => void;
}

export function ReadingForm({ given, table, onChange }: Props) {
  const schema = useAnswer(() => modelSchema("ReadOptions"), []);
  function field([name, option]: [string, Option]) {
    const sheets = name === "sheet" ? table?.sheets : undefined;
    if (sheets?.length === 0) return null;
    const title = name[0].toUpperCase() + name.slice(1).replace("_", " ");
    return (
      <Field
        schema={{ ...option, title, anyOf: sheets ? [{ enum: sheets }] : option.anyOf }}
        value={(given as Options)[name]}
        fallback={(table?.options as Options)?.[name]}
        onChange={(value) => onChange({ [name]: value ?? null })}
      />
    );
  }
  return (
    <Loaded answer={schema} waiting="Loading the options…">
      {(options) => <div class="fields">{Object.entries(options).map(field)}</div>}
    </Loaded>
  );
}
