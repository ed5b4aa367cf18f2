interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array<ArrayBuffer>;
}

interface Window {
  Plotly: typeof import("plotly.js");
}

interface Uint8Array {
  toBase64(): string;
}
