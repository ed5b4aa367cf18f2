import { count } from "./format";
import { IconButton } from "./Icon";

interface Props {
  what: string;
  page: number;
  size: number;
  total: number;
  onPage: (page: number) => void;
}

export function Pager({ what, page, size, total, onPage }: Props) {
  if (total <= size && page === 0) return null;
  const end = Math.min(total, (page + 1) * size);
  return (
    <div class="pager">
      <span class="quiet">
        {count(page * size + 1)}–{count(end)} of {count(total)}
      </span>
      <IconButton
        icon="left"
        label={`Previous ${what}`}
        disabled={page === 0}
        onClick={() => onPage(page - 1)}
      />
      <IconButton
        icon="right"
        label={`Next ${what}`}
        disabled={end === total}
        onClick={() => onPage(page + 1)}
      />
    </div>
  );
}
