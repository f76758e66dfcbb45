import {
  Box,
  CircleStop,
  Clock,
  Copy,
  Database,
  FileCheck,
  FileCode,
  FileSearch,
  Funnel,
  GitBranch,
  GitFork,
  Globe,
  ListPlus,
  type LucideIcon,
  RefreshCw,
  Repeat,
  Search,
  Split,
  SquareFunction,
  Trash2,
  Variable,
  Webhook,
  Workflow,
} from 'lucide-react';
import type { ActivityType } from './activities';

/** By the names that the server's declarations use. */
const icons: Record<string, LucideIcon | undefined> = {
  append: ListPlus,
  branch: GitBranch,
  check: FileCheck,
  clock: Clock,
  copy: Copy,
  database: Database,
  filter: Funnel,
  flow: GitFork,
  function: SquareFunction,
  hook: Webhook,
  info: FileSearch,
  loop: RefreshCw,
  pipeline: Workflow,
  repeat: Repeat,
  script: FileCode,
  search: Search,
  split: Split,
  stop: CircleStop,
  trash: Trash2,
  variable: Variable,
  web: Globe,
};

export function ActivityIcon({ type }: { type: ActivityType | undefined }) {
  const Icon = icons[type?.icon ?? ''] ?? Box;
  return <Icon />;
}
