import {useId, useState} from 'react';

/** An ARIA combobox with no form control behind it. */
export function Combobox({label, options, value, onChange}) {
  const id = useId();
  const [open, setOpen] = useState(false);
  const index = options.indexOf(value);

  function onKeyDown({key}) {
    const step = {ArrowDown: 1, ArrowUp: -1}[key];
    if (step) onChange(options[index + step] ?? value);
    if (key === 'Enter' || key === 'Escape') setOpen(key === 'Enter' && !open);
  }

  function choose(option) {
    onChange(option);
    setOpen(false);
  }

  return (
    <div>
      <span id={`${id}label`}>{label}</span>{' '}
      <span role="combobox" tabIndex={0} aria-labelledby={`${id}label`} aria-controls={id} aria-expanded={open}
        aria-activedescendant={open && index >= 0 ? id + index : undefined}
        onClick={() => setOpen(!open)} onBlur={() => setOpen(false)} onKeyDown={onKeyDown}>
        {value || 'Choose…'}
      </span>
      {open && (
        // A press on the list must not take the focus, or the list would close before the click.
        <ul role="listbox" id={id} aria-labelledby={`${id}label`} onMouseDown={(event) => event.preventDefault()}>
          {options.map((option, i) => (
            <li role="option" key={option} id={id + i} aria-selected={i === index} onClick={() => choose(option)}>{option}</li>
          ))}
        </ul>
      )}
    </div>
  );
}
