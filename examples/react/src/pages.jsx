import {useState} from 'react';
import {Link, useParams} from 'react-router';
import {Combobox} from './Combobox.jsx';
import {days, rooms} from './office.js';

export function BookingList({bookings, actions}) {
  const [search, setSearch] = useState('');
  const found = bookings.filter(({title}) => title.toLowerCase().includes(search.toLowerCase()));
  return (
    <>
      <h1>Bookings</h1>
      <label>Search <input type="search" value={search} onChange={(event) => setSearch(event.target.value)} /></label>
      <table>
        <thead><tr><th>Meeting</th><th>Room</th><th>Day</th><td /></tr></thead>
        <tbody>
          {found.map(({id, title, room, day}) => (
            <tr key={id}>
              <td><Link to={`/bookings/${id}`}>{title}</Link></td>
              <td>{room}</td>
              <td>{day}</td>
              <td><button onClick={() => actions.cancel(title)}>Give up</button></td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function NewBooking({actions}) {
  const [draft, setDraft] = useState({title: '', room: '', day: days[0], people: '1', catering: false});
  const [problem, setProblem] = useState('');
  const set = (change) => setDraft((old) => ({...old, ...change}));

  function submit(event) {
    event.preventDefault();
    actions.book({...draft, people: Number(draft.people)})
      .then((answer) => setProblem(answer.error?.message), () => setProblem('That did not work. Try again.'));
  }

  return (
    <form onSubmit={submit}>
      <h1>Book a room</h1>
      <p><label>Title <input value={draft.title} onChange={(event) => set({title: event.target.value})} /></label></p>
      <Combobox label="Room" options={rooms.map(({name}) => name)} value={draft.room} onChange={(room) => set({room})} />
      <p>
        <label htmlFor="day">Day</label>{' '}
        <select id="day" value={draft.day} onChange={(event) => set({day: event.target.value})}>
          {days.map((day) => <option key={day}>{day}</option>)}
        </select>
      </p>
      <p><label>People <input type="number" min="1" value={draft.people} onChange={(event) => set({people: event.target.value})} /></label></p>
      <p><label><input type="checkbox" checked={draft.catering} onChange={(event) => set({catering: event.target.checked})} /> Catering</label></p>
      <button disabled={!draft.title || !draft.room}>Book</button>
      <p role="alert">{problem}</p>
    </form>
  );
}

export function BookingPage({bookings, actions}) {
  const {id} = useParams();
  const [note, setNote] = useState('');
  const booking = bookings.find((other) => other.id === Number(id));
  if (!booking) return <h1>No such booking</h1>;

  function submit(event) {
    event.preventDefault();
    const saved = actions.annotate(booking.id, note);
    if (event.nativeEvent.agentInvoked) event.nativeEvent.respondWith(saved);
  }

  return (
    <>
      <h1>{booking.title}</h1>
      <p>Room: <output aria-label="Room">{booking.room}</output>, on {booking.day}</p>
      {booking.note && <blockquote>{booking.note}</blockquote>}
      <form onSubmit={submit} toolname="leave_note" tooldescription="Drafts a note to reception about this booking, for the user to send.">
        <label>Note <input name="note" required value={note} onChange={(event) => setNote(event.target.value)} /></label>{' '}
        <button>Send</button>
      </form>
    </>
  );
}
