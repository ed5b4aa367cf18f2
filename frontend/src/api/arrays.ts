import type { Schema } from "./client";

type Packed = Schema["Array"];
const TYPES = { f4: Float32Array, f8: Float64Array, i4: Int32Array };
export type Values = Float32Array | Float64Array | Int32Array;

export function unpack({ dtype, bdata }: Packed): Values {
  return new TYPES[dtype](Uint8Array.fromBase64(bdata).buffer);
}

/** One index of the last axis, which has `width` of them. */
export function slice(values: Values, index: number, width: number): Float64Array {
  const result = new Float64Array(values.length / width);
  for (let i = 0; i < result.length; i++) result[i] = values[i * width + index];
  return result;
}
