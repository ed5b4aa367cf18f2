import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { SavePicture } from "../../export/save";
import type { Controls, Tool } from "../../map/gestures";
import { Legend } from "../../map/Legend";
import { MapCanvas } from "../../map/MapCanvas";
import type { Scene } from "../../map/scene";
import { WHOLE, within, type Zoom } from "../../map/viewport";
import { route, setView } from "../../state/route";
import { IconButton } from "../../ui/Icon";

const TOOLS: [Tool, string][] = [
  ["lasso", "Drag to lasso nodes"],
  ["box", "Drag to select a box"],
  ["pan", "Drag to move the map"],
];

interface Props {
  scene: Scene;
  /** Without it, as on a past frame, a drag only moves the map. */
  onSelect?: Controls["onSelect"];
  details?: (node: number) => ComponentChildren;
  /** More tools. */
  children?: ComponentChildren;
}

/** A map with its tools and its legend. */
export function MapView({ scene, onSelect, details, children }: Props) {
  const { view } = route.value;
  const zoom = useMemo(() => {
    const [times, across, down] = (view.zoom ?? "").split("_").map(Number);
    return Number.isFinite(times + across + down) ? within([times, across, down]) : WHOLE;
  }, [view.zoom]);
  const onZoom = (to: Zoom) =>
    setView({ zoom: to[0] > 1.001 ? to.map((part) => +part.toFixed(4)).join("_") : undefined });
  const zoomBy = (factor: number) => onZoom(within([zoom[0] * factor, zoom[1], zoom[2]]));
  const tool = onSelect ? (TOOLS.find(([name]) => name === view.tool)?.[0] ?? "lasso") : "pan";
  return (
    <div class="view picture">
      <MapCanvas scene={scene} controls={{ tool, zoom, onZoom, onSelect }} details={details} />
      <div class="tools off-picture">
        {TOOLS.map(([name, label]) => (
          <IconButton
            icon={name}
            label={label}
            pressed={tool === name}
            disabled={!onSelect}
            onClick={() => setView({ tool: name })}
          />
        ))}
        <hr />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(1.5)} />
        <IconButton
          icon="minus"
          label="Zoom out"
          disabled={zoom === WHOLE}
          onClick={() => zoomBy(1 / 1.5)}
        />
        <hr />
        <SavePicture name="map" />
        {children}
      </div>
      <Legend layer={scene.layer} />
    </div>
  );
}
