import {
  Activity,
  GitCompareArrows,
  History,
  Inbox,
  MessagesSquare,
  Network,
  Settings,
  Siren,
  Workflow,
} from 'lucide-react';

/** The top level of the navigation. It starts with what a person on call asks first. */
export const SECTIONS = [
  { name: 'now', label: 'Now', icon: Activity },
  { name: 'inbox', label: 'Inbox', icon: Inbox },
  { name: 'problems', label: 'Problems', icon: Siren },
  { name: 'history', label: 'History', icon: History },
  { name: 'changes', label: 'Changes', icon: GitCompareArrows },
  { name: 'estate', label: 'Estate', icon: Network },
  { name: 'assistant', label: 'Assistant', icon: MessagesSquare },
  { name: 'automation', label: 'Automation', icon: Workflow },
  { name: 'admin', label: 'Admin', icon: Settings },
] as const;

export type SectionName = (typeof SECTIONS)[number]['name'];
