import type { Button, KnownBlock } from '@slack/types';
import type { z } from 'zod';
import { escapeCommand, escapeCommandLines } from '../../core/common/escape';
import { shorten } from '../../core/common/text';
import type { approvalDetail } from '../../engine/gate/approval-views';
import { isRepeatableFix } from '../playbooks';
import {
  bytesOf,
  MAX_MESSAGE_BYTES,
  type Place,
  pointTo,
  type RichTextSpan,
  richText,
  type SlackContent,
  slackContentOf,
} from './blocks';

type Approval = z.output<typeof approvalDetail>;

export const TICKET_FIELD = 'ticket';

/** Slack's documented limit on one text. Longer ones have not been seen to be shown whole. */
const MAX_COMMAND_LENGTH = 3000;
const MAX_REMARK_LENGTH = 300;
/** The call itself may take this much of a message. The rest is for the remarks and the buttons. */
const MAX_CALL_BYTES = MAX_MESSAGE_BYTES / 2;

/** An approval, or the proposals of one reply in their order. One card shows and decides them all. */
type Group = [Approval, ...Approval[]];

/** Whether a card can show every call whole. If not, the card shows none of them and has no button to approve. */
export function fitsWhole(group: Approval[]): boolean {
  const spans = group.flatMap(callSpans);
  return (
    group.every(({ groupIds }) => groupIds.length <= group.length) &&
    spans.every(({ text }) => text.length <= MAX_COMMAND_LENGTH) &&
    bytesOf(richText(spans)) <= MAX_CALL_BYTES
  );
}

/** The buttons carry the fingerprint, so that they cannot decide another call that has the same id, as after a restore. */
export function approvalCard(
  group: Group,
  fingerprint: string,
  place: Place,
  incident?: string,
): SlackContent {
  const isWhole = fitsWhole(group);
  const approval = group.find(({ state }) => state !== 'approved') ?? group[0];
  const spans = [
    { text: `${heading(approval)}\n`, style: { bold: true } } as const,
    ...(isWhole
      ? group.flatMap(callSpans)
      : [
          { text: 'This call is too long to show whole, so it can be approved only in Nocturne.\n' },
          ...outcomeSpans(group.at(-1) ?? approval),
        ]),
    ...remarks(approval),
    ...fact('Incident', oneLine(incident)),
    pointTo(place),
    ...automateSpans(approval, place),
  ];
  const controls =
    approval.state === 'pending' ? controlsOf(group, `${group[0].id}:${fingerprint}`, isWhole) : [];
  return slackContentOf(spans, ...controls);
}

function automateSpans(approval: Approval, { path, url }: Place): RichTextSpan[] {
  if (!url || !isRepeatableFix(approval)) return [];
  const draftUrl = url.replace(path, `/playbooks/new?approval=${approval.id}`);
  return [{ text: '\n' }, { text: 'Do this automatically next time', url: draftUrl }];
}

function outcomeSpans({ outcome }: Approval): RichTextSpan[] {
  return fact('Outcome', oneLine(outcome?.summary));
}

/** So that a model's or a device's text cannot look like another line of the card. */
function oneLine(text: string | false | null | undefined): string {
  return shorten((text || '').replace(/\s+/g, ' ').trim(), MAX_REMARK_LENGTH);
}

function heading({ id, state, firstApprover, decider }: Approval): string {
  if (state === 'pending') return `Approval ${id} is needed`;
  const deciders = [state === 'approved' && firstApprover, decider].filter(Boolean).join(' and ');
  if (state === 'expired') return `Approval ${id} expired`;
  return `Approval ${id} was ${state}${deciders && ` by ${deciders}`}`;
}

function callSpans(approval: Approval): RichTextSpan[] {
  const { id, command, targets, warnings, groupIds } = approval;
  const isStep = groupIds.length > 0;
  const isShownAlready = ([name, value]: [string, unknown]): boolean =>
    (name === 'command' && value === command) || (name === 'node' && value === targets[0]?.name);
  const input = Object.entries(approval.arguments).filter((entry) => !isShownAlready(entry));
  const call = `${approval.function}${input.length > 0 ? ` ${JSON.stringify(Object.fromEntries(input))}` : ''}`;
  const nodes = targets.map(({ name, endpoint }) => (endpoint ? `${name}, ${endpoint}` : name));
  return [
    ...fact('Step', isStep ? `${groupIds.indexOf(id) + 1} of ${groupIds.length}` : ''),
    ...fact('On', nodes.join('; ')),
    { text: escapeCommandLines(command ?? call), boxed: true },
    ...(command === null ? [] : fact('Call', escapeCommand(call))),
    ...fact('Not before', approval.notBefore?.toISOString() ?? ''),
    ...fact('Why', approval.reason ?? ''),
    ...warnings.flatMap((warning) => fact('Warning', warning)),
    ...fact('The model says', oneLine(isStep && approval.rationale)),
    ...outcomeSpans(approval),
  ];
}

function remarks(approval: Approval): RichTextSpan[] {
  const { state, policy, firstApprover, summary } = approval;
  const isPending = state === 'pending';
  const second = firstApprover
    ? `${firstApprover} has approved. A second person must too.`
    : 'Two people must approve.';
  const facts = {
    Alarm: summary.alarm,
    'The model says': approval.groupIds.length === 0 && summary.diagnosis,
    Evidence: summary.evidence,
    'Last time': summary.lastTime,
    'Asked by': approval.requester,
    Barred: isPending && policy.barred,
    Policy: isPending && policy.needsSecondApprover && second,
    Ticket: approval.ticket,
    Reason: approval.decisionReason,
  };
  return Object.entries(facts).flatMap(([name, text]) => fact(name, oneLine(text)));
}

function fact(name: string, text: string): RichTextSpan[] {
  return text ? [{ text: `${name}: `, style: { bold: true } }, { text: `${text}\n` }] : [];
}

function controlsOf(group: Group, value: string, isWhole: boolean): KnownBlock[] {
  const button = (action: string, text: string, style: Button['style']): Button => ({
    type: 'button',
    action_id: action,
    text: { type: 'plain_text', text },
    style,
    value,
  });
  const reject = button('reject', 'Reject', 'danger');
  if (!isWhole) return [{ type: 'actions', elements: [reject] }];
  const buttons: KnownBlock = {
    type: 'actions',
    elements: [
      button('approve', group.length > 1 ? `Approve all ${group.length}` : 'Approve', 'primary'),
      reject,
    ],
  };
  if (group.every(({ policy, ticket }) => !policy.needsTicket || ticket)) return [buttons];
  const field: KnownBlock = {
    type: 'input',
    block_id: TICKET_FIELD,
    label: { type: 'plain_text', text: 'Ticket' },
    element: { type: 'plain_text_input', action_id: TICKET_FIELD, max_length: 100 },
  };
  return [field, buttons];
}
