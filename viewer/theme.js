// The colours of the picture that no colouring sets. page.css has those of the panels.
export const THEMES = {
  light: {
    paper: '#ffffff',
    body: '#ffffff',
    text: '#1f2937',
    dim: '#6b7280',
    line: '#64707f',
    position: '#b45309',
    frames: ['#f4f7fc', '#eaf0f9'],
    frameBorder: '#a5b5d1',
    frameTitle: '#1c2f52',
    graphFrame: '#fffaf4',
    graphBorder: '#dcab82',
    accent: '#2563eb',
    hit: '#f59e0b',
  },
  dark: {
    paper: '#12151b',
    body: '#1d222b',
    text: '#e2e6ec',
    dim: '#96a0af',
    line: '#8793a4',
    position: '#f0b35c',
    frames: ['#181d27', '#1e2532'],
    frameBorder: '#46567a',
    frameTitle: '#c3d2f0',
    graphFrame: '#221c17',
    graphBorder: '#8a6240',
    accent: '#6ea8ff',
    hit: '#fbbf24',
  },
};

/** @typedef {typeof THEMES.light} Theme */
