import type { ReactNode } from 'react';
import type { Tone } from '../feedback';

export interface Port {
  id: string;
  /** Its tooltip. */
  label?: string;
  tone?: Tone;
}

export interface CanvasNode {
  id: string;
  /** Also the node's accessible name. */
  title: string;
  subtitle?: string;
  icon?: ReactNode;
  /** Of the icon. */
  tone?: Tone;
  /** Colours the border. */
  state?: Tone;
  /** At the top right corner. */
  badge?: ReactNode;
  /** Below the title; give a `height` to make room. */
  content?: ReactNode;
  /** Buttons, shown below the node while it is selected. */
  actions?: ReactNode;
  /** By default one of each. */
  inputs?: readonly Port[];
  outputs?: readonly Port[];
  width?: number;
  height?: number;
}

export interface Connection {
  source: string;
  target: string;
  /** By default the first. */
  sourcePort?: string;
  targetPort?: string;
}

export interface CanvasEdge extends Connection {
  id: string;
  label?: ReactNode;
  /** Buttons, shown while the edge is under the pointer or selected. */
  actions?: ReactNode;
  tone?: Tone;
  isDashed?: boolean;
}

const onePort: readonly Port[] = [{ id: 'port' }];

export const inputsOf = (node: CanvasNode) => node.inputs ?? onePort;
export const outputsOf = (node: CanvasNode) => node.outputs ?? onePort;

export function sizeOf(node: CanvasNode): { width: number; height: number } {
  const ports = Math.max(inputsOf(node).length, outputsOf(node).length);
  // In steps, so that most renames move nothing.
  const fitting = Math.min(288, Math.max(168, 24 * Math.ceil((60 + 7.4 * node.title.length) / 24)));
  return { width: node.width ?? fitting, height: node.height ?? Math.max(52, 14 * (ports + 1)) };
}

/** How far down its side a port is, from 0 to 1. */
export const portPlace = (index: number, count: number) => (index + 1) / (count + 1);
